# Two instances on a Redis that you provide. Needs Kubernetes 1.30 or later.
# Set the image below, and make the secret from a file of NAME=VALUE lines: the
# platform's tokens, the model's settings, REDIS_URL and PARLEY_API_KEY
# (at least 16 characters: openssl rand -hex 32).
#
#   kubectl create secret generic parley --from-env-file=.env
#   kubectl apply -f kubernetes.yaml
#
# For the console, forward its port, and sign in with the key or a link:
#
#   kubectl port-forward deploy/parley 8080 &
#   kubectl exec deploy/parley -- parley console
apiVersion: apps/v1
kind: Deployment
metadata:
  name: parley
spec:
  # Each instance holds two of the ten sockets that Slack allows an app.
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: parley}
  template:
    metadata:
      labels: {app.kubernetes.io/name: parley}
    spec:
      # Above preStop and turns.drain, with time to hand over and to finish summaries.
      terminationGracePeriodSeconds: 65
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: parley}
      containers:
        - name: parley
          image: registry.example.com/parley:VERSION
          args: [serve]
          envFrom:
            - secretRef: {name: parley}
          env:
            # Named again, so that a pod does not start without them.
            - name: REDIS_URL
              valueFrom:
                secretKeyRef: {name: parley, key: REDIS_URL}
            - name: PARLEY_API_KEY
              valueFrom:
                secretKeyRef: {name: parley, key: PARLEY_API_KEY}
            - {name: PARLEY_LISTEN, value: ":3000"}
            - {name: PARLEY_ADDRESS, value: ":8080"}
            - {name: PARLEY_LOG_FORMAT, value: json}
          ports:
            - {name: public, containerPort: 3000}
            - {name: operator, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: public}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: public}
            timeoutSeconds: 3
          readinessProbe:
            # Plain /readyz fails in one platform's outage, which would cut off the other's webhooks.
            httpGet: {path: "/readyz?for=routing", port: public}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Webhooks keep coming until the Service has dropped this pod.
            preStop:
              sleep: {seconds: 5}
          # A starting point, not a measurement.
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
# Only webhooks need this. Route no Ingress to the operator's port.
apiVersion: v1
kind: Service
metadata:
  name: parley
spec:
  selector: {app.kubernetes.io/name: parley}
  ports:
    - {name: public, port: 80, targetPort: public}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: parley
spec:
  maxUnavailable: 1
  # The store's outage makes every pod unready, which must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: parley}
