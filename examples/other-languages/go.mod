module reminders

go 1.25.0

replace queue-contract.example/queue-contract.git/bindings/go => ../../bindings/go

require (
	github.com/rabbitmq/amqp091-go v1.17.0
	queue-contract.example/queue-contract.git/bindings/go v0.0.0-00010101000000-000000000000
)

require (
	github.com/tetratelabs/wazero v1.12.0 // indirect
	golang.org/x/sys v0.44.0 // indirect
)
