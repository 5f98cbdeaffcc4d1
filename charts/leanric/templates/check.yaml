{{- if not .Values.sweep.args }}
# The schema cannot know a scenario's keys, a policy's name or a file's contents. One step of the scenario does,
# and it runs before anything is installed or replaced.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "leanric.metadata" (list . "check" "check") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      labels: {{- include "leanric.labels" (list . "check") | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "leanric.pod" . | nindent 6 }}
      automountServiceAccountToken: false
      restartPolicy: Never
      containers:
        - {{- include "leanric.container" (list . "check" "" .Values.nodes.resources) | nindent 10 }}
          args:
            - run
            - {{ include "leanric.literal" .Values.scenario.name }}
            {{- range include "leanric.settings" . | fromJsonArray }}
            - {{ include "leanric.literal" (print "--set=" .) }}
            {{- end }}
            - --duration=1s
          volumeMounts: {{- include "leanric.fileMounts" . | nindent 12 }}
      volumes: {{- include "leanric.fileVolumes" . | nindent 8 }}
{{- end }}
