-- A server answers while it loads its tables, and goes on if one fails. The reason is left out, as it can quote a password.
SELECT if(count() = 0, 'ok', concat(toString(count()), ' failed or pending, such as: ', argMin(job, (status != 'FAILED', job))))
FROM system.asynchronous_loader WHERE status IN ('PENDING', 'FAILED')
