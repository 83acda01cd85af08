package shop;

import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A gRPC service with two workers. Its messages are bytes, so it needs no generated code. */
public final class Stock {
    private static final String SERVICE = "shop.Stock";
    private static final Object SHELVES = new Object();
    private static final ExecutorService SUPPLIER =
            Executors.newSingleThreadExecutor(task -> new Thread(task, "supplier"));

    private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] message) {
            return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream message) {
            try {
                return message.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Stock() {}

    static MethodDescriptor<byte[], byte[]> method(String path) {
        return MethodDescriptor.newBuilder(new Bytes(), new Bytes())
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName(SERVICE + path)
                .build();
    }

    private static void recount() throws InterruptedException {
        synchronized (SHELVES) {
            Thread.sleep(300); // cause: recount
        }
    }

    private static void reserve() {
        synchronized (SHELVES) { // cause: shelves
            SHELVES.hashCode();
        }
    }

    /** A burst of these takes both workers. */
    private static void audit() throws InterruptedException {
        Thread.sleep(200); // cause: audit
    }

    private static void reply(StreamObserver<byte[]> answer) {
        answer.onNext(new byte[1]);
        answer.onCompleted();
    }

    /** Another thread answers. */
    private static Void order(StreamObserver<byte[]> answer) throws InterruptedException {
        Thread.sleep(250); // cause: order
        reply(answer);
        return null;
    }

    private static void handle(String path, StreamObserver<byte[]> answer)
            throws InterruptedException {
        switch (path) {
            case "/Recount" -> recount();
            case "/Reserve" -> reserve();
            case "/Audit" -> audit();
            default -> {}
        }
        switch (path) {
            case "/Order" -> SUPPLIER.submit(() -> order(answer));
            case "/Fail" -> answer.onError(Status.INTERNAL.asException());
            case "/Forget" -> {}
            default -> reply(answer);
        }
    }

    public static void main(String[] args) throws IOException {
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(SERVICE);
        for (String path : List.of("/warm", "/Check", "/Recount", "/Reserve", "/Audit", "/Order",
                     "/Fail", "/Forget")) {
            service.addMethod(method(path), ServerCalls.asyncUnaryCall((message, answer) -> {
                try {
                    handle(path, answer);
                } catch (InterruptedException e) {
                    answer.onError(e);
                }
            }));
        }
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0))
                .executor(Executors.newFixedThreadPool(2))
                .addService(service.build())
                .build();
        Service.serve(server.start().getPort());
    }
}
