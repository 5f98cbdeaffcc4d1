{{- if not .Values.sweep.args }}
apiVersion: v1
kind: Pod
metadata:
  {{- include "leanric.metadata" (list . "test" "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-succeeded,hook-failed
spec:
  {{- include "leanric.pod" . | nindent 2 }}
  automountServiceAccountToken: false
  restartPolicy: Never
  containers:
    - {{- include "leanric.container" (list . "test" "" .Values.es.resources) | nindent 6 }}
      command: [python, -c, {{ .Files.Get "files/closed_loop.py" | toJson }}]
      args:
        - http://{{ include "leanric.name" . }}-ric:{{ .Values.ric.service.port }}
        - {{ quote .Values.nodes.count }}
        {{- range concat (list (dict "name" "es-xapp" "replicas" .Values.es.replicas) (dict "name" "vran-xapp" "replicas" .Values.vran.replicas)) .Values.xapps }}
        {{- if or (not (hasKey . "replicas")) .replicas }}
        - {{ quote .name }}
        {{- end }}
        {{- end }}
      env:
        - name: TOKEN
          valueFrom: {secretKeyRef: {name: {{ include "leanric.secret" . | quote }}, key: token}}
{{- end }}
