INSERT INTO FUNCTION file('.pulumi/state.txt', 'RawBLOB', 'state String') SETTINGS engine_file_truncate_on_insert = 1 SELECT {state:String};
SELECT 'ok'
