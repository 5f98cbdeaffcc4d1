{{- if .Values.sweep.args }}
apiVersion: batch/v1
kind: Job
# A Job cannot be changed, so each revision has its own.
metadata: {{- include "leanric.metadata" (list . (print "sweep-" .Release.Revision) "sweep") | nindent 2 }}
spec:
  completionMode: Indexed
  completions: {{ .Values.sweep.parts }}
  parallelism: {{ .Values.sweep.parallelism }}
  backoffLimit: 2
  template:
    metadata:
      labels: {{- include "leanric.labels" (list . "sweep") | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "leanric.pod" . | nindent 6 }}
      automountServiceAccountToken: false
      restartPolicy: Never
      containers:
        - {{- include "leanric.container" (list . "sweep" "" .Values.sweep.resources) | nindent 10 }}
          # A pod's log mixes both streams, and must hold the part alone unless it fails.
          command:
            - sh
            - -c
            - 'sh /opt/leanric/entrypoint.sh "$@" 2>/tmp/stderr || { cat /tmp/stderr; exit 1; }'
            - sweep
          args:
            - compare
            {{- range .Values.sweep.args }}
            - {{ include "leanric.literal" . }}
            {{- end }}
            - --jobs=1
            - --part=$(PART)/{{ .Values.sweep.parts }}
          env:
            - name: PART
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
          volumeMounts: {{- include "leanric.fileMounts" . | nindent 12 }}
      volumes: {{- include "leanric.fileVolumes" . | nindent 8 }}
{{- end }}
