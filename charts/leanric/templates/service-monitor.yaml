{{- if and .Values.serviceMonitor.enabled (not .Values.sweep.args) }}
{{- range $role := list "node" "xapp" }}
---
apiVersion: v1
kind: Service
metadata: {{- include "leanric.metadata" (list $ (print $role "-metrics") "peers") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "leanric.release" $ | nindent 4 }}
    leanric/role: {{ $role }}
  ports: [{name: http, port: 8080, targetPort: http}]
{{- end }}
{{- range $component := list "ric" "peers" }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "leanric.name" $ }}-{{ $component }}
  labels: {{ merge (deepCopy $.Values.serviceMonitor.labels) (include "leanric.labels" (list $ $component) | fromYaml) | toJson }}
spec:
  selector:
    matchLabels: {{- include "leanric.selector" (list $ $component) | nindent 6 }}
  endpoints:
    - port: http
      path: /ric/v1/metrics
      interval: {{ $.Values.serviceMonitor.interval }}
      # The alert rules and the Grafana dashboard know each job by its service's name.
      relabelings: [{sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], targetLabel: job}]
      {{- if eq $component "ric" }}
      authorization: {credentials: {name: {{ include "leanric.secret" $ | quote }}, key: token}}
      {{- end }}
{{- end }}
{{- end }}
