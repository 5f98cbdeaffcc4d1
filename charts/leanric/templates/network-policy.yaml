{{- if and .Values.networkPolicy.enabled (not .Values.sweep.args) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "leanric.metadata" (list . "ric" "ric") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "leanric.selector" (list . "ric") | nindent 6 }}
  ingress:
    - ports: [{port: bus}]
      from:
        - podSelector:
            matchLabels: {{- include "leanric.release" . | nindent 14 }}
            matchExpressions: [{key: leanric/role, operator: In, values: [node, xapp]}]
    - ports: [{port: http}]
      {{- with .Values.networkPolicy.httpFrom }}
      from:
        - podSelector:
            matchLabels: {{- include "leanric.selector" (list $ "test") | nindent 14 }}
        {{- toYaml . | nindent 8 }}
      {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "leanric.metadata" (list . "peers" "peers") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "leanric.release" . | nindent 6 }}
    matchExpressions: [{key: leanric/role, operator: In, values: [node, xapp]}]
  policyTypes: [Ingress]
  {{- if or .Values.serviceMonitor.enabled .Values.networkPolicy.httpFrom }}
  ingress:
    - ports: [{port: http}]
      {{- with .Values.networkPolicy.httpFrom }}
      from: {{ toJson . }}
      {{- end }}
  {{- end }}
{{- end }}
