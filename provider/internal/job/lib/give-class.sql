-- The claim with the class. It keeps its resourceVersion, so Kubernetes turns it down if the claim has bound since it was read.
SELECT jsonMergePatch(body, concat('{"spec": {"storageClassName": ', toJSONString({class:String}), '}}'))
FROM reply WHERE JSONExtractString(body, 'spec', 'volumeName') = ''
