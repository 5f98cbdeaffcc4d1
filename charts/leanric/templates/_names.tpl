{{/* Short enough for a worker's revision label. A long name keeps a hash of what is cut. */}}
{{- define "leanric.name" -}}
{{- $name := contains "leanric" .Release.Name | ternary .Release.Name (print .Release.Name "-leanric") -}}
{{- if gt (len $name) 36 -}}
{{- print (trunc 29 $name) "-" (sha256sum $name | trunc 6) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end -}}

{{- define "leanric.secret" -}}
{{- .Values.existingSecret | default (include "leanric.name" .) -}}
{{- end -}}

{{- define "leanric.image" -}}
{{- print .Values.image.repository ":" (toJson .Values.image.tag | trimAll "\"") -}}
{{- end -}}

{{- define "leanric.release" -}}
app.kubernetes.io/name: leanric
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* Takes (list $ COMPONENT), as the next does. */}}
{{- define "leanric.selector" -}}
{{ include "leanric.release" (first .) }}
app.kubernetes.io/component: {{ last . | quote }}
{{- end -}}

{{- define "leanric.labels" -}}
{{ include "leanric.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{/* Takes (list $ NAME COMPONENT). */}}
{{- define "leanric.metadata" -}}
name: {{ include "leanric.name" (first .) }}-{{ index . 1 }}
labels: {{- include "leanric.labels" (list (first .) (last .)) | nindent 2 }}
{{- end -}}
