import threading

from leanric.service.listener import listen


def test_an_answer_that_breaks_off_counts_as_none(new_stack):
    def die_within_an_answer():
        with listener.accept()[0] as connection:
            connection.recv(1 << 16)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n[")

    stack = new_stack()
    with listen("127.0.0.1", stack.ports["ric"]) as listener:
        threading.Thread(target=die_within_an_answer, daemon=True).start()
        assert stack.get("nodes") is None
