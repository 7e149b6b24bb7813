apiVersion: apps/v1
kind: Deployment
metadata:
  name: cellblock
spec:
  replicas: 3
  selector:
    matchLabels: {app: cellblock}
  template:
    metadata:
      labels: {app: cellblock}
    spec:
      automountServiceAccountToken: false
      # Otherwise the Services would set variables that start with CELLBLOCK_.
      enableServiceLinks: false
      # More than the pause below, service.drainMs, 5 s for the last answers, and 5 s for the log.
      terminationGracePeriodSeconds: 50
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: cellblock}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        # The runtime's own filter may forbid the namespaces of workers, which have a far narrower filter of their own.
        seccompProfile: {type: Unconfined}
      containers:
        - name: cellblock
          image: cellblock
          # A pod has one address, which it advertises.
          args: [serve, --listen, ":8080", --config, /etc/cellblock/config.json, --require, "userns,pidns,netns,ipcns"]
          envFrom:
            # CELLBLOCK_STORE, CELLBLOCK_TOKEN, and whatever the config file names as ${VAR}.
            - secretRef: {name: cellblock}
          ports:
            - {name: http, containerPort: 8080}
          # The root stays writable for the cache, which is refused in an emptyDir, since anyone can write that.
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            # Admission reads this limit, and promises three quarters of it.
            limits: {memory: 4Gi}
          # /healthz does not ask the database, so an outage there restarts no pod.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            # For the Services to drop the pod before it refuses work.
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: config, mountPath: /etc/cellblock, readOnly: true}
      volumes:
        - name: config
          configMap: {name: cellblock}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cellblock
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: cellblock}
