package shop;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** Load's client for Stock. All calls share one connection, and it gives up on /Forget. */
public final class RpcLoad {
    private static final int PATIENCE_MS = 200;
    private static final Metadata.Key<String> TRACEPARENT =
            Metadata.Key.of("traceparent", Metadata.ASCII_STRING_MARSHALLER);

    private RpcLoad() {}

    private static Load.Answer call(Channel connection, String path, int id) {
        Metadata headers = new Metadata();
        headers.put(TRACEPARENT, Load.traceparent(id));
        Channel channel = ClientInterceptors.intercept(
                connection, MetadataUtils.newAttachHeadersInterceptor(headers));
        CallOptions options = path.equals("/Forget")
                ? CallOptions.DEFAULT.withDeadlineAfter(PATIENCE_MS, TimeUnit.MILLISECONDS)
                : CallOptions.DEFAULT;
        int status = 0;
        long start = System.nanoTime();
        try {
            ClientCalls.blockingUnaryCall(channel, Stock.method(path), options, new byte[1]);
        } catch (StatusRuntimeException e) {
            status = e.getStatus().getCode().value();
        }
        return new Load.Answer(status, System.nanoTime() - start, "");
    }

    public static void main(String[] args) throws InterruptedException, ExecutionException {
        InetSocketAddress server = new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0]));
        Channel connection = NettyChannelBuilder.forAddress(server).usePlaintext().build();
        Load.run((path, id) -> call(connection, path, id), args);
    }
}
