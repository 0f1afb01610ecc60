# Merged into the Deployments that call models: the agents, and the gatekeeper, which routes with one.
# Only these get the models' keys.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-model-caller
spec:
  template:
    spec:
      containers:
        - name: magi
          envFrom:
            - configMapRef: {name: settings}
            # A model may need no key. With no model at all, an agent's pod stops and says so.
            - secretRef: {name: magi-models, optional: true}
          volumeMounts:
            - {name: home, mountPath: /var/lib/magi}
      volumes:
        - {name: home, emptyDir: {}}
