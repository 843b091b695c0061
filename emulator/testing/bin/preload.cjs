// What NODE_OPTIONS loads. With `--import`, Node would run the program's own
// entry file as an ES module, which breaks hooks such as ts-node's.
const register = "../dist/register.js";
if (process.features.require_module) module.require(register);
else void import(register);
