SELECT concat('Code: ', toString(argMax(code, last_error_time)), '. DB::Exception: ', argMax(last_error_message, last_error_time)) FROM system.errors
