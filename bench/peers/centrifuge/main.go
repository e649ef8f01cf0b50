// One channel, subscribed to by the server, over the protobuf protocol with pooled write buffers.
package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/centrifugal/centrifuge"
)

func main() {
	size, _ := strconv.Atoi(os.Args[2])
	periodMs, _ := strconv.Atoi(os.Args[3])
	node, err := centrifuge.New(centrifuge.Config{})
	if err != nil {
		log.Fatal(err)
	}
	node.OnConnecting(func(context.Context, centrifuge.ConnectEvent) (centrifuge.ConnectReply, error) {
		return centrifuge.ConnectReply{
			Credentials:       &centrifuge.Credentials{},
			Subscriptions:     map[string]centrifuge.SubscribeOptions{"table": {}},
			ReplyWithoutQueue: true,
		}, nil
	})
	if err := node.Run(); err != nil {
		log.Fatal(err)
	}
	payload := append([]byte("MARK"), make([]byte, size-4)...)
	go func() {
		for range time.Tick(time.Duration(periodMs) * time.Millisecond) {
			if _, err := node.Publish("table", payload); err != nil {
				log.Fatal(err)
			}
		}
	}()
	config := centrifuge.WebsocketConfig{UseWriteBufferPool: true, ReadBufferSize: 512}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], centrifuge.NewWebsocketHandler(node, config)))
}
