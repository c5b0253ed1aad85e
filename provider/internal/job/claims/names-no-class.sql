-- 1 if the installation exists and leaves the class of its data volumes to Kubernetes. Their template comes first.
SELECT countIf(NOT JSONHas(item, 'spec', 'templates', 'volumeClaimTemplates', 1, 'spec', 'storageClassName')) FROM items
