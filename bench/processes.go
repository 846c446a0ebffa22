package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

var running []*exec.Cmd

// launch starts a program, and returns the first group of the first line of its
// output that matches ready.
func launch(ready string, command ...string) (found string, pid int) {
	process := exec.Command(command[0], command[1:]...)
	output := must(process.StdoutPipe())
	check(process.Start())
	running = append(running, process)
	pattern := regexp.MustCompile(ready)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if groups := pattern.FindStringSubmatch(lines.Text()); groups != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return groups[1], process.Process.Pid
		}
	}
	check(fmt.Errorf("%s ended before it was ready", command[0]))
	return "", 0
}

func stopProcesses() {
	for _, process := range running {
		_ = process.Process.Kill() // it may have ended already
		_ = process.Wait()
	}
	running = nil
}

func launchRedis() (url string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	check(listener.Close())
	_, port, _ := strings.Cut(address, ":")
	launch(`(Ready) to accept`, "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "")
	return "redis://" + address
}

const grpcLine = `gRPC +(\S+)`

func launchServer(store string) (conn *grpc.ClientConn, pid int) {
	address, pid := launch(grpcLine, program("moderatord"), "--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0", "--store="+store)
	return dial(address), pid
}

func dial(address string) *grpc.ClientConn {
	return must(grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials())))
}

// echoService is the baseline: it sends the text back, on grpc-go's defaults.
type echoService struct {
	pb.UnimplementedModerationServiceServer
	// store, if set, gets an entry of a record's size before each answer.
	store *redis.Client
}

func (e echoService) CheckInput(ctx context.Context, request *pb.CheckInputRequest) (*pb.CheckInputResponse, error) {
	if e.store != nil {
		const recordBytes = 100
		entry := &redis.XAddArgs{Stream: "echo", Values: []any{"record", make([]byte, recordBytes)}}
		if err := e.store.XAdd(ctx, entry).Err(); err != nil {
			return nil, err
		}
	}
	return &pb.CheckInputResponse{Decision: &pb.Decision{Text: request.GetText()}}, nil
}

func launchEcho(flags ...string) pb.ModerationServiceClient {
	address, _ := launch(grpcLine, append([]string{must(os.Executable()), "-echo"}, flags...)...)
	return pb.NewModerationServiceClient(dial(address))
}

func serveEcho(store string) {
	var service echoService
	if store != "" {
		service.store = redis.NewClient(must(redis.ParseURL(store)))
	}
	listener, server := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
	pb.RegisterModerationServiceServer(server, service)
	fmt.Println("gRPC", listener.Addr())
	check(server.Serve(listener))
}

func residentMegabytes(pid int) float64 {
	kilobytes := must(exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output())
	return must(strconv.ParseFloat(strings.TrimSpace(string(kilobytes)), 64)) * 1024 / 1e6
}

func scratchFolder() (path string, remove func()) {
	path = must(os.MkdirTemp("", "moderatord-bench"))
	return path, func() { check(os.RemoveAll(path)) }
}
