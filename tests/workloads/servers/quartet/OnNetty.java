package shop;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;

/** The desk on Netty, with a separate decoder and encoder, and answers in two pieces. */
final class OnNetty {
    private static final boolean EPOLL = Boolean.getBoolean("epoll");

    private static final class Counter extends SimpleChannelInboundHandler<HttpRequest> {
        private final Desk desk;

        Counter(Desk desk) {
            this.desk = desk;
        }

        private static void write(Channel channel, int status, String body) {
            HttpResponse head =
                    new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status));
            head.headers().set("Content-Length", body.length());
            channel.write(head);
            channel.writeAndFlush(
                    new DefaultLastHttpContent(Unpooled.copiedBuffer(body, StandardCharsets.UTF_8)));
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
            URI uri = URI.create(request.uri());
            if (uri.getPath().endsWith("/throw")) {
                throw new IllegalStateException("as asked");
            }
            desk.handle(uri.getPath(), uri.getQuery(),
                    (status, body) -> write(context.channel(), status, body));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            write(context.channel(), 500, "");
        }
    }

    private OnNetty() {}

    static int start(Desk desk) throws InterruptedException {
        Channel listener = new ServerBootstrap()
                .group(EPOLL ? new EpollEventLoopGroup(2) : new NioEventLoopGroup(2))
                .channel(EPOLL ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new HttpRequestDecoder(),
                                new HttpResponseEncoder(), new Counter(desk));
                    }
                })
                .bind("127.0.0.1", 0)
                .sync()
                .channel();
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }
}
