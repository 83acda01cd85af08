;; Prints the length of the longest Collatz sequence that starts under the argument.
;; Almost all of its calls are tiny.
(defn next-term [n]
  (if (even? n) (quot n 2) (inc (* 3 n))))

(defn steps [start]
  (count (take-while #(not= 1 %) (iterate next-term start))))

(println (apply max (map steps (range 1 (Long/parseLong (first *command-line-args*))))))
