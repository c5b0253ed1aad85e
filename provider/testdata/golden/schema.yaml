Job analytics-schema: disposable
Pin analytics-image:
  key: bc6e5a48af6549034306c65a27643018
  value: server:26.7.3
Secret analytics-statements:
  apiVersion: v1
  data:
    "000000": Q1JFQVRFIFRBQkxFIGEgKG4gSW50KSBFTkdJTkUgPSBMb2c=
    "000001": RFJPUCBUQUJMRSBi
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
    namespace: north
outputs: {}
