# Merged into each Deployment that runs agents.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-persona
spec:
  template:
    spec:
      containers:
        - name: magi
          env:
            - {name: MAGI_AGENTS, value: /etc/magi/agents}
          volumeMounts:
            - {name: agents, mountPath: /etc/magi/agents, readOnly: true}
      volumes:
        - {name: agents, configMap: {name: agents}}
