export default {
  test: {
    include: ["*.vitest.mjs"],
    setupFiles: ["supabase-emulator/vitest"],
  },
};
