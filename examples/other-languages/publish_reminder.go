// Publishes one reminder to RabbitMQ, for the Node sender: go run . EVENT USER TEMPLATE
package main

import (
	"context"
	_ "embed"
	"errors"
	"log"
	"os"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	queuecontract "queue-contract.example/queue-contract.git/bindings/go"
)

//go:embed contracts/userReminder.json
var contractFile []byte

type reminder struct {
	EventID       string   `json:"event_id"`
	ReminderID    string   `json:"reminder_id"`
	UserID        string   `json:"user_id"`
	TemplateID    string   `json:"template_id"`
	AttachmentIDs []string `json:"attachment_ids"`
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("Usage: go run . EVENT USER TEMPLATE")
	}
	contract, err := queuecontract.Load(contractFile)
	if err != nil {
		log.Fatal(err)
	}
	event := os.Args[1]
	body, err := contract.EncodeForPublish(reminder{
		EventID:    event,
		ReminderID: "reminder_for_" + event,
		UserID:     os.Args[2],
		TemplateID: os.Args[3],
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := publish(body); err != nil {
		log.Fatal(err)
	}
}

// publish returns once the broker has stored the message. If it fails, run it again: the sender
// claims each event once.
func publish(body []byte) error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	connection, err := amqp.Dial(os.Getenv("AMQP_URL"))
	if err != nil {
		return err
	}
	defer connection.Close()
	channel, err := connection.Channel()
	if err != nil {
		return err
	}
	if _, err := channel.QueueDeclare("reminders", true, false, false, false, amqp.Table{"x-queue-type": "quorum"}); err != nil {
		return err
	}
	if err := channel.Confirm(false); err != nil {
		return err
	}
	message := amqp.Publishing{ContentType: "application/json", DeliveryMode: amqp.Persistent, Body: body}
	confirmation, err := channel.PublishWithDeferredConfirmWithContext(ctx, "", "reminders", false, false, message)
	if err != nil {
		return err
	}
	if isStored, err := confirmation.WaitContext(ctx); !isStored {
		return errors.Join(errors.New("the broker has not confirmed the reminder"), err)
	}
	return nil
}
