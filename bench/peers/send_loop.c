// The limit: a bare send() to each socket. Every peer takes a port, a size and a period in ms.
#include <arpa/inet.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static long now_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

int main(int argc, char **argv) {
    static int sockets[20000];
    static char request[4096], frame[4096] = "\x82\x7e..MARK";
    const char *upgrade = "HTTP/1.1 101 Switching Protocols\r\n\r\n";
    if (argc != 4) return 2;
    int size = atoi(argv[2]), count = 0;
    frame[2] = size >> 8, frame[3] = size;
    struct sockaddr_in address = {AF_INET, htons(atoi(argv[1])), {htonl(INADDR_LOOPBACK)}};
    struct pollfd door = {socket(AF_INET, SOCK_STREAM, 0), POLLIN};
    if (bind(door.fd, (struct sockaddr *)&address, sizeof address) || listen(door.fd, 4096)) return 1;
    for (long due = now_us();; due += atoi(argv[3]) * 1000) {
        while (count < 20000 && poll(&door, 1, due > now_us() ? (due - now_us()) / 1000 : 0) > 0) {
            int client = accept(door.fd, 0, 0);
            if (read(client, request, sizeof request) <= 0) close(client);
            else send(sockets[count++] = client, upgrade, strlen(upgrade), MSG_NOSIGNAL);
        }
        for (int at = 0; at < count; at++) send(sockets[at], frame, size + 4, MSG_NOSIGNAL | MSG_DONTWAIT);
    }
}
