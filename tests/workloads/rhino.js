// A mix of calls, string work and exceptions for Rhino to run.
// rhino.js [ROUNDS [FIBONACCI]]: the defaults make about 35 million Java calls.
var rounds = Number(arguments[0] || 60000);
var depth = Number(arguments[1] || 27);

function fib(n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

var m = {}, c = 0;
for (var i = 0; i < rounds; i++) {
    var k = ("k" + (i * 7919 % 1000)).replace(/1/g, "x");
    m[k] = (m[k] || 0) + i;
    try {
        if (i % 100 == 0)
            throw new Error("e");
    } catch (e) {
        c++;
    } finally {
        c += 2;
    }
}
print(fib(depth), JSON.stringify(m).length, Object.keys(m).sort()[5], c);
