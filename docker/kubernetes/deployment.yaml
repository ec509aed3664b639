apiVersion: apps/v1
kind: Deployment
metadata:
  name: deadeye
  labels:
    app.kubernetes.io/name: deadeye
spec:
  # The autoscaler sets `replicas`.
  selector:
    matchLabels:
      app.kubernetes.io/name: deadeye
  # gRPC clients look a name up at most every 30 s, so an old pod must outlive that.
  minReadySeconds: 30
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: deadeye
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 20 # The preStop sleep, then the server's 10 s.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: deadeye
      containers:
        - name: deadeye
          image: deadeye
          # With no CPU limit the server would count the node's cores, so --threads repeats the CPU request.
          args: [--threads=1, --log_format=json]
          ports:
            - name: grpc
              containerPort: 50051
            - name: http
              containerPort: 8080
          # No CPU limit: throttling would hold every call of a tick.
          resources:
            requests:
              cpu: "1"
              memory: 256Mi
            limits:
              memory: 1Gi
          readinessProbe:
            grpc:
              port: 50051
            periodSeconds: 2
          livenessProbe:
            grpc:
              port: 50051
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep:
                seconds: 5 # For DNS to forget the pod before it stops serving.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
