package shop;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.sql.SQLException;

/** The catalogue on Netty, which answers on its event loops. */
public final class Netty extends SimpleChannelInboundHandler<HttpRequest> {
    private final Catalogue catalogue;

    private Netty(Catalogue catalogue) {
        this.catalogue = catalogue;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
        FullHttpResponse response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1,
                HttpResponseStatus.OK, ByteBufUtil.writeUtf8(context.alloc(), catalogue.page()));
        response.headers().set("Content-Type", "application/json");
        response.headers().set("Content-Length", response.content().readableBytes());
        context.writeAndFlush(response);
    }

    /** A load generator resets its connections when it stops. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }

    public static void main(String[] args) throws IOException, InterruptedException, SQLException {
        Catalogue catalogue = new Catalogue();
        Channel listener = new ServerBootstrap()
                .group(new NioEventLoopGroup())
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new HttpServerCodec(), new Netty(catalogue));
                    }
                })
                .bind("127.0.0.1", 0)
                .sync()
                .channel();
        Service.serve(((InetSocketAddress) listener.localAddress()).getPort());
    }
}
