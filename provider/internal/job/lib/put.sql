INSERT INTO FUNCTION s3({url:String}, NOSIGN, 'RawBLOB', 'body String') SETTINGS s3_truncate_on_insert = 1, s3_disable_checksum = 1, s3_max_unexpected_write_error_retries = 1
SELECT file({file:String})
