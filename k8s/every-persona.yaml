# Merged into each Deployment that runs agents. Only these get the models' keys.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-persona
spec:
  template:
    spec:
      containers:
        - name: magi
          envFrom:
            - configMapRef: {name: settings}
            # A model may need no key. With no model at all, the pod stops and says so.
            - secretRef: {name: magi-models, optional: true}
          env:
            - {name: MAGI_AGENTS, value: /etc/magi/agents}
          volumeMounts:
            - {name: agents, mountPath: /etc/magi/agents, readOnly: true}
            - {name: home, mountPath: /var/lib/magi}
      volumes:
        - {name: agents, configMap: {name: agents}}
        - {name: home, emptyDir: {}}
