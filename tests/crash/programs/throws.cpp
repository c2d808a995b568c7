// Exceptions that nothing catches, and aborts that only happen near one.
#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>

#include "way.h"

struct SolverError : std::exception {
    std::string text = "diverged";
    const char *what() const noexcept override
    {
        return text.c_str();
    }
};

struct Tagged {
    virtual ~Tagged() = default;
    long tag = 3;
};

struct Mixed : Tagged, virtual std::exception {
    const char *what() const noexcept override
    {
        return "fixed text";
    }
};

OUT_OF_LINE void fail()
{
    if (way_is("own-what"))
        throw SolverError();
    if (way_is("literal-what"))
        throw Mixed();
    if (way_is("stream"))
        std::ifstream("absent").exceptions(std::ios::failbit);
    if (way_is("number"))
        throw 42;
    if (way_is("text"))
        throw "plain text";
    throw std::runtime_error("no mesh");
}

OUT_OF_LINE void promise_not_to_throw() noexcept
{
    fail();
}

OUT_OF_LINE static std::exception_ptr catch_failure()
{
    try {
        fail();
    } catch (...) {
        if (way_is("abort-in-catch"))
            std::abort();
        return std::current_exception();
    }
    return nullptr;
}

int main()
{
    if (way_is("thread"))
        std::thread(fail).join();
    if (way_is("noexcept"))
        promise_not_to_throw();
    if (way_is("rethrown") || way_is("abort-in-catch"))
        std::rethrow_exception(catch_failure());
    if (way_is("terminate-after-catch") && catch_failure())
        std::terminate();
    fail();
}
