// The program starts itself again with OMP_WAIT_POLICY=passive, unless that variable is set. The
// section on threads in docs/program.md gives the reason.

#include <sys/auxv.h>
#include <unistd.h>

#include <string_view>
#include <vector>

// Only glibc gives such an early function the arguments and the environment.
#ifdef __GLIBC__
namespace {

/// If the program cannot start again, it carries on as it is.
void restart_without_spinning(int /*argc*/, char** argv, char** environment) {
  std::vector<const char*> variables = {"OMP_WAIT_POLICY=passive"};
  for (; *environment != nullptr; ++environment) {
    if (std::string_view(*environment).starts_with("OMP_WAIT_POLICY=")) return;
    variables.push_back(*environment);
  }
  // Some tens of microseconds bridge the gap between two kernels. A caller's own value comes first.
  variables.push_back("GOMP_SPINCOUNT=3000");
  variables.push_back(nullptr);
  ::execve(reinterpret_cast<const char*>(::getauxval(AT_EXECFN)), argv,
           const_cast<char* const*>(variables.data()));
}

// It must run before OpenMP's own start, which under OMP_PROC_BIND binds this thread to one core.
// The restarted program would then have no other.
[[gnu::used, gnu::section(".preinit_array")]] const auto restart = restart_without_spinning;

}  // namespace
#endif
