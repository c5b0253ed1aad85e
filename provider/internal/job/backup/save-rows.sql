INSERT INTO FUNCTION s3({url:String}, 'Native')
SETTINGS asterisk_include_materialized_columns = 1, asterisk_include_alias_columns = 0, engine_file_empty_if_not_exists = 1, final = 0,
  stream_like_engine_allow_direct_select = 0
SELECT * FROM
