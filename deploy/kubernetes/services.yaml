# For durable runs, and for requests that leave nothing behind.
apiVersion: v1
kind: Service
metadata:
  name: cellblock
spec:
  selector: {app: cellblock}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# For all that lives on one host: runs that are not durable, MCP sessions and jails.
apiVersion: v1
kind: Service
metadata:
  name: cellblock-same
spec:
  selector: {app: cellblock}
  sessionAffinity: ClientIP
  ports:
    - {name: http, port: 8080, targetPort: http}
