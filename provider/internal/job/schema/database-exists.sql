EXISTS DATABASE {name:Identifier}
