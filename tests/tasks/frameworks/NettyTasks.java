import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.GenericFutureListener;
import io.netty.util.concurrent.Promise;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Usage: NettyTasks nio|epoll. Each line of input gives a loop three of each kind of work. */
public final class NettyTasks {
    @ChannelHandler.Sharable
    static final class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
            Thread.sleep(50); // blocks the loop
            context.writeAndFlush(message);
        }
    }

    static final class Listener implements GenericFutureListener<Future<Void>> {
        @Override
        public void operationComplete(Future<Void> future) {}
    }

    static void plain() {}

    static void taken() {}

    static void delayed() {}

    static void timedOut() {}

    static void ask(Promise<Void> promise) {
        promise.addListener(new Listener());
    }

    static void round(EventLoop loop, EventLoop other, ExecutorService asker, Socket client)
        throws Exception {
        Fates.Period period = new Fates.Period();
        loop.scheduleAtFixedRate(period, 0, 1, TimeUnit.MILLISECONDS);
        period.left.await();
        for (int i = 0; i < 3; i++) {
            loop.submit(NettyTasks::plain).sync();
            other.submit(NettyTasks::taken).sync();
            loop.schedule(NettyTasks::delayed, 200, TimeUnit.MILLISECONDS).sync();
            loop.schedule(NettyTasks::timedOut, 1, TimeUnit.HOURS).cancel(false);
            Promise<Void> promise = loop.newPromise();
            asker.submit(() -> ask(promise)).get();
            promise.setSuccess(null);
            client.getOutputStream().write(i);
            client.getInputStream().read();
        }
        loop.submit(() -> {}).sync();
    }

    public static void main(String[] args) throws Exception {
        boolean isNative = args[0].equals("epoll");
        EventLoopGroup group = isNative ? new EpollEventLoopGroup(1, Pools.named("loop"))
                                        : new NioEventLoopGroup(1, Pools.named("loop"));
        InetSocketAddress address =
            (InetSocketAddress) new ServerBootstrap()
                .group(group)
                .channel(isNative ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .childHandler(new Echo())
                .bind("127.0.0.1", 0)
                .sync()
                .channel()
                .localAddress();
        EventLoop other = new DefaultEventLoop(Pools.named("other"));
        ExecutorService asker = Executors.newFixedThreadPool(1, Pools.named("asker"));
        try (Socket client = new Socket(address.getAddress(), address.getPort())) {
            Rounds.forEachLine(() -> round(group.next(), other, asker, client));
        }
    }
}
