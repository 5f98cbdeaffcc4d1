{{- if and .Values.token .Values.existingSecret }}
{{- fail "token: it has no effect beside existingSecret; put it in that Secret" }}
{{- end }}
{{- if not (or .Values.sweep.args .Values.existingSecret) }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "leanric.name" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "leanric.name" . }}
  labels: {{- include "leanric.labels" (list . "ric") | nindent 4 }}
data:
  token: {{ .Values.token | b64enc | default $kept.token | default (randAlphaNum 43 | b64enc) }}
  # Any 40 letters and digits are a key in Z85.
  {{- range list "ric.key" "node.key" "xapp.key" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 40 | b64enc) }}
  {{- end }}
{{- end }}
