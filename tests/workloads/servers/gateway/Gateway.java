package shop;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AttributeKey;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/**
 * Netty with one event loop, which forwards each request over a pool of kept-alive connections. It
 * passes no traceparent on. Argument: the backend's port.
 */
public final class Gateway {
    private static final boolean EPOLL = Boolean.getBoolean("epoll");
    private static final int REPORT_MS = Integer.getInteger("report", 250);
    private static final int LARGEST_BODY = 1 << 16;
    private static final AttributeKey<Channel> CUSTOMER = AttributeKey.valueOf("customer");

    private final Deque<Channel> idle = new ArrayDeque<>();
    private final Bootstrap backend = new Bootstrap();

    private final class Front extends SimpleChannelInboundHandler<FullHttpRequest> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request)
                throws InterruptedException {
            if (request.uri().startsWith("/report")) {
                signReport();
            }
            forward(context.channel(), request.uri());
        }
    }

    private final class Back extends SimpleChannelInboundHandler<FullHttpResponse> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpResponse answer) {
            FullHttpResponse copy = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, answer.status(), answer.content().copy());
            copy.headers().set("Content-Length", copy.content().readableBytes());
            context.channel().attr(CUSTOMER).get().writeAndFlush(copy);
            idle.push(context.channel());
        }
    }

    private Gateway() {}

    /** It blocks the event loop. */
    private static void signReport() throws InterruptedException {
        Thread.sleep(REPORT_MS); // cause: report
    }

    private static void send(Channel channel, Channel customer, String uri) {
        FullHttpRequest request =
                new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, uri);
        request.headers().set("Host", "backend");
        channel.attr(CUSTOMER).set(customer);
        channel.writeAndFlush(request);
    }

    private void forward(Channel customer, String uri) {
        if (!idle.isEmpty()) {
            send(idle.pop(), customer, uri);
            return;
        }
        backend.connect().addListener((ChannelFutureListener) connecting -> {
            if (connecting.isSuccess()) {
                send(connecting.channel(), customer, uri);
            } else {
                customer.close();
            }
        });
    }

    private static ChannelHandler pipeline(
            Supplier<ChannelHandler> codec, Supplier<ChannelHandler> handler) {
        return new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel channel) {
                channel.pipeline().addLast(
                        codec.get(), new HttpObjectAggregator(LARGEST_BODY), handler.get());
            }
        };
    }

    private void serve(int backendPort) throws IOException, InterruptedException {
        EventLoopGroup loop = EPOLL ? new EpollEventLoopGroup(1) : new NioEventLoopGroup(1);
        backend.group(loop)
                .channel(EPOLL ? EpollSocketChannel.class : NioSocketChannel.class)
                .remoteAddress("127.0.0.1", backendPort)
                .handler(pipeline(HttpClientCodec::new, Back::new));
        Channel listener = new ServerBootstrap()
                .group(loop)
                .channel(EPOLL ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .childHandler(pipeline(HttpServerCodec::new, Front::new))
                .bind("127.0.0.1", 0)
                .sync()
                .channel();
        Service.serve(((InetSocketAddress) listener.localAddress()).getPort());
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        new Gateway().serve(Integer.parseInt(args[0]));
    }
}
