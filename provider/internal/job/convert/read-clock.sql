SELECT toUnixTimestamp64Milli(now64())
