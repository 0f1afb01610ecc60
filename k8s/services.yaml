# What sets each service apart. The rest is in the every-*.yaml files.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gatekeeper
  labels: {app.kubernetes.io/component: gatekeeper}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: gatekeeper}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gatekeeper, app.kubernetes.io/component: gatekeeper}
    spec:
      containers:
        - name: magi
          args: [serve, gatekeeper]
          env:
            - {name: MAGI_COUNCILS, value: /etc/magi/councils}
          volumeMounts:
            - {name: councils, mountPath: /etc/magi/councils, readOnly: true}
      volumes:
        - {name: councils, configMap: {name: councils}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: melchior
  labels: {app.kubernetes.io/component: persona}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: melchior}
  template:
    metadata:
      labels: {app.kubernetes.io/name: melchior, app.kubernetes.io/component: persona}
    spec:
      containers:
        - name: magi
          args: [serve, persona, --agent, melchior]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: balthasar
  labels: {app.kubernetes.io/component: persona}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: balthasar}
  template:
    metadata:
      labels: {app.kubernetes.io/name: balthasar, app.kubernetes.io/component: persona}
    spec:
      containers:
        - name: magi
          args: [serve, persona, --agent, balthasar]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: casper
  labels: {app.kubernetes.io/component: persona}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: casper}
  template:
    metadata:
      labels: {app.kubernetes.io/name: casper, app.kubernetes.io/component: persona}
    spec:
      containers:
        - name: magi
          args: [serve, persona, --agent, casper]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agents
  labels: {app.kubernetes.io/component: persona}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: agents}
  template:
    metadata:
      labels: {app.kubernetes.io/name: agents, app.kubernetes.io/component: persona}
    spec:
      containers:
        - name: magi
          args: [serve, persona, --agent, others]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: judge
  labels: {app.kubernetes.io/component: judge}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: judge}
  template:
    metadata:
      labels: {app.kubernetes.io/name: judge, app.kubernetes.io/component: judge}
    spec:
      containers:
        - name: magi
          args: [serve, judge]
          env:
            - name: MAGI_WEBHOOK_URLS
              valueFrom: {secretKeyRef: {name: magi, key: MAGI_WEBHOOK_URLS, optional: true}}
            - name: MAGI_WEBHOOK_SECRET
              valueFrom: {secretKeyRef: {name: magi, key: MAGI_WEBHOOK_SECRET, optional: true}}
            - name: MAGI_SLACK_TOKEN
              valueFrom: {secretKeyRef: {name: magi, key: MAGI_SLACK_TOKEN, optional: true}}
            - name: MAGI_MAIL_URL
              valueFrom: {secretKeyRef: {name: magi, key: MAGI_MAIL_URL, optional: true}}
            - name: MAGI_NOTIFY_CHANNELS
              valueFrom: {secretKeyRef: {name: magi, key: MAGI_NOTIFY_CHANNELS, optional: true}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  labels: {app.kubernetes.io/component: gateway}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gateway, app.kubernetes.io/component: gateway}
    spec:
      containers:
        - name: magi
          args: [serve, gateway]
          env:
            - name: MAGI_BOOTSTRAP_KEY
              valueFrom: {secretKeyRef: {name: magi, key: MAGI_BOOTSTRAP_KEY}}
            - name: MAGI_OIDC_CLIENT_SECRET
              valueFrom: {secretKeyRef: {name: magi, key: MAGI_OIDC_CLIENT_SECRET, optional: true}}
            - name: MAGI_SLACK_SIGNING_SECRET
              valueFrom: {secretKeyRef: {name: magi, key: MAGI_SLACK_SIGNING_SECRET, optional: true}}
          lifecycle:
            # The Ingress goes on sending requests for a moment after a pod is told to stop.
            preStop: {sleep: {seconds: 5}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recorder
  labels: {app.kubernetes.io/component: recorder}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: recorder}
  template:
    metadata:
      labels: {app.kubernetes.io/name: recorder, app.kubernetes.io/component: recorder}
    spec:
      containers:
        - name: magi
          args: [serve, recorder]
          env:
            - {name: MAGI_DATABASE_URL, value: "postgresql://magi@postgres:5432/magi"}
            # Outside the URL, it needs no escaping.
            - name: PGPASSWORD
              valueFrom: {secretKeyRef: {name: magi, key: POSTGRES_PASSWORD}}
          volumeMounts:
            # For the model that embeds precedents.
            - {name: home, mountPath: /var/lib/magi}
      volumes:
        - {name: home, emptyDir: {}}
