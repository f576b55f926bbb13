apiVersion: apps/v1
kind: Deployment
metadata:
  name: rezhorde
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: {app: rezhorde}
  minReadySeconds: 5
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: rezhorde}
    spec:
      # Otherwise the Service sets REZHORDE_PORT=tcp://..., which would be read as --port.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # 5 s of preStop, at most 10 s for `up` to hand its rooms over and exit, and 5 to spare.
      terminationGracePeriodSeconds: 20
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
          labelSelector:
            matchLabels: {app: rezhorde}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: node
          image: rezhorde
          command: [rezhorde, up, --host, 0.0.0.0, --data, /data/node]
          envFrom:
            - configMapRef: {name: rezhorde}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: REZHORDE_NODE_URL
              value: http://$(POD_IP):8080
            - name: REZHORDE_DATABASE
              valueFrom:
                secretKeyRef: {name: rezhorde, key: database}
            - name: REZHORDE_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: rezhorde, key: admin-token}
            - name: REZHORDE_JOIN_CODE
              valueFrom:
                secretKeyRef: {name: rezhorde, key: join-code, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          # No limit on CPU: a throttled server misses ticks.
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          # /healthz does not depend on the database, so its absence restarts nothing.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            timeoutSeconds: 1
            failureThreshold: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            # The Service stops sending before SIGTERM comes.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
