# A pod that logs in with nothing but the connection Secret, and prints the server's version.
apiVersion: v1
kind: Pod
metadata:
  name: client
  namespace: observability
spec:
  restartPolicy: Never
  containers:
    - name: client
      image: clickhouse/clickhouse-server:25.8.2
      command: [clickhouse-client, --query, SELECT version()]
      envFrom:
        - secretRef: {name: analytics-user-admin}
