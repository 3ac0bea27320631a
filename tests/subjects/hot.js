// Spends its time in one function that the JIT compiles.
function hotScript(count) {
  let sum = 0;
  for (let step = 1; step < count; ++step) {
    sum = (sum * 31 + step) % 1000003;
  }
  return sum;
}

let total = 0;
for (let round = 0; round < 300; ++round) {
  total += hotScript(100000);
}
console.log(process.pid, total);
