# The recorder and PostgreSQL have none: decisions go on while they are down.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: nats}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: nats}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: gatekeeper}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: gatekeeper}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: melchior}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: melchior}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: balthasar}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: balthasar}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: casper}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: casper}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: agents}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: agents}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: judge}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: judge}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: gateway}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: gateway}}
