{{/* A value as a YAML string that Kubernetes will not expand. */}}
{{- define "leanric.literal" -}}
{{- kindIs "string" . | ternary . (toJson .) | toString | replace "$" "$$" | quote -}}
{{- end -}}

{{/* Takes (list PREFIX TREE), and gives {"pairs": [KEY=VALUE, ...]} as JSON. */}}
{{- define "leanric.flatten" -}}
{{- $prefix := first . -}}
{{- $pairs := list -}}
{{- range $key, $value := last . -}}
  {{- if kindIs "map" $value -}}
    {{- $pairs = concat $pairs (include "leanric.flatten" (list (print $prefix $key ".") $value) | fromJson).pairs -}}
  {{- else -}}
    {{- $pairs = append $pairs (print $prefix $key "=" (kindIs "string" $value | ternary $value (toJson $value))) -}}
  {{- end -}}
{{- end -}}
{{- dict "pairs" ($pairs | default list) | toJson -}}
{{- end -}}

{{/* The scenario's keys, with the chosen policies, as a JSON list of KEY=VALUE. */}}
{{- define "leanric.settings" -}}
{{- $pairs := (include "leanric.flatten" (list "" .Values.scenario.set) | fromJson).pairs -}}
{{- range $key := list "es" "vran" -}}
  {{- with (get $.Values $key).policy -}}{{- $pairs = append $pairs (print $key ".policy=" .) -}}{{- end -}}
{{- end -}}
{{- toJson $pairs -}}
{{- end -}}

{{/* What a node and the built-in xApps must agree on, as a YAML map of variables. */}}
{{- define "leanric.scenarioEnv" -}}
{{- $words := list -}}
{{- range include "leanric.settings" . | fromJsonArray -}}
  {{- $words = append $words (replace "'" "'\\''" . | squote) -}}
{{- end -}}
{{- dict "LEANRIC_SCENARIO" .Values.scenario.name "LEANRIC_SET" (join " " $words) | toYaml -}}
{{- end -}}
