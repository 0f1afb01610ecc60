# Merged into each Deployment of services.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    spec:
      automountServiceAccountToken: false
      # A Service named `magi` would otherwise set MAGI_PORT.
      enableServiceLinks: false
      # Longer than MAGI_DRAIN_S.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/part-of: magi}}
          matchLabelKeys: [app.kubernetes.io/name]
      containers:
        - name: magi
          image: magi-council
          envFrom:
            - configMapRef: {name: settings}
          env:
            - name: MAGI_NATS_PASSWORD
              valueFrom: {secretKeyRef: {name: magi, key: NATS_PASSWORD}}
            - name: MAGI_ARCHIVE_S3_SECRET
              valueFrom: {secretKeyRef: {name: magi, key: MAGI_ARCHIVE_S3_SECRET, optional: true}}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
