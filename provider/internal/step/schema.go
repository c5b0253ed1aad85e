package step

// Schema runs the statements of a ClickHouseSchema.
type Schema struct{}
