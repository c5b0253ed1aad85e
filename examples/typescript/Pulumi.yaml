name: clickhouse-typescript
runtime: nodejs
