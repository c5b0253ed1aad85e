-- The installation, with the status that ends Pulumi's wait. It keeps its resourceVersion, so Kubernetes turns it down if the operator has written since.
SELECT jsonMergePatch(body, concat('{"status": {"status": "Aborted", "error": ', toJSONString({reason:String}), '}}'))
FROM reply WHERE JSONExtractString(body, 'status', 'taskID') = {task:String} AND JSONExtractString(body, 'status', 'status') = 'InProgress'
