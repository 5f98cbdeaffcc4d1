{{- if not .Values.sweep.args }}
{{- range $index := until (int .Values.nodes.count) }}
{{- $id := print "node-" $index }}
{{- $env := merge (dict "LEANRIC_GNB_ID" (add1 $index) "LEANRIC_SPEED" $.Values.nodes.speed) (include "leanric.scenarioEnv" $ | fromYaml) }}
{{- if or $index (not (kindIs "invalid" $.Values.scenario.seed)) }}
{{- $_ := set $env "LEANRIC_SEED" (add (int64 $.Values.scenario.seed) $index) }}
{{- end }}
{{- $node := dict "root" $ "name" $id "service" "e2-node" "role" "node" "labels" (dict "leanric/node" $id) "env" $env "resources" $.Values.nodes.resources }}
{{- if $.Values.workers.enabled }}
{{- $group := printf "%s-workers-%d" (include "leanric.name" $) $index }}
{{- $_ := set $node "serviceAccount" $group }}
{{- with $.Values.workers }}
{{- $_ := merge $env (dict "LEANRIC_QUOTAS" "kubernetes" "LEANRIC_WORKER_GROUP" $group "LEANRIC_WORKER_SCALE" .scale "LEANRIC_WORKER_PLAY_S" .playSeconds "LEANRIC_WORKER_REST_MILLICORES" .restMillicores) }}
{{- end }}
{{- end }}
---
{{ include "leanric.deployment" $node }}
{{- end }}
{{- end }}
