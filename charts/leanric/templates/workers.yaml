{{- if and .Values.workers.enabled (not .Values.sweep.args) }}
{{- if semverCompare "<1.33.0-0" .Capabilities.KubeVersion.Version }}
{{- fail "workers.enabled: resizing a pod in place needs Kubernetes 1.33 or later" }}
{{- end }}
{{- range $index := until (int .Values.nodes.count) }}
{{- $metadata := include "leanric.metadata" (list $ (print "workers-" $index) "worker") }}
{{- $group := (fromYaml $metadata).name }}
{{- $labels := merge (dict "leanric/worker-of" $group) (include "leanric.selector" (list $ "worker") | fromYaml) }}
{{- $pods := list }}
{{- range until (int $.Values.workers.count) }}{{ $pods = append $pods (print $group "-" .) }}{{ end }}
{{- $cpu := print (int $.Values.workers.restMillicores) "m" }}
{{- /* A resize may not change the QoS class. Memory keeps it Burstable, whatever the CPU. */}}
{{- $resources := dict "requests" (dict "cpu" $cpu "memory" "24Mi") "limits" (dict "cpu" $cpu "memory" "64Mi") }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- $metadata | nindent 2 }}
spec:
  replicas: {{ $.Values.workers.count }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata:
      labels: {{ toJson $labels }}
      annotations: {{ toJson $.Values.podAnnotations }}
    spec:
      {{- include "leanric.pod" $ | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - {{- include "leanric.container" (list $ "worker" "" $resources) | nindent 10 }}
          command: [python, -m, e2_node.quotas.worker, --host, 0.0.0.0]
          ports: [{name: work, containerPort: 36422}]
          resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
          readinessProbe: {tcpSocket: {port: work}, periodSeconds: 3}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- $metadata | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- $metadata | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get], resourceNames: {{ toJson $pods }}}
  - {apiGroups: [""], resources: [pods/resize], verbs: [patch], resourceNames: {{ toJson $pods }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $group }}}
subjects: [{kind: ServiceAccount, name: {{ $group }}, namespace: {{ quote $.Release.Namespace }}}]
{{- if $.Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- $metadata | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{ toJson $labels }}
  ingress:
    - ports: [{port: work}]
      from:
        - podSelector:
            matchLabels:
              {{- include "leanric.release" $ | nindent 14 }}
              leanric/node: node-{{ $index }}
{{- end }}
{{- end }}
{{- end }}
