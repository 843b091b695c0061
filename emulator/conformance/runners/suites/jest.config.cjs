module.exports = {
  testMatch: ["**/*.jest.cjs"],
  transform: {},
  testEnvironment: "supabase-emulator/jest",
};
