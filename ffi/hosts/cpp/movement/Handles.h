// Owns backspin's handles, and checks its status codes.
#pragma once

#include <backspin.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

// Whether there was something to give. An engine would log the error, and not end.
inline bool Must(BsStatus Status) {
    if (Status < 0) {
        std::fprintf(stderr, "backspin: %s\n", bs_last_error());
        std::exit(1);
    }
    return Status == BS_OK;
}

template <class T> using TOwned = std::unique_ptr<T, BsStatus (*)(T *)>;

// Every `_create` function ends with an allocator and the new handle.
template <class T, class FCreate, class... FArgs> TOwned<T> Make(BsStatus (*Destroy)(T *), FCreate Create, FArgs... Args) {
    T *Handle;
    Must(Create(Args..., nullptr, &Handle));
    return {Handle, Destroy};
}

template <class T> T Defaults(BsStatus (*Init)(T *, uint32_t)) {
    T Value;
    Must(Init(&Value, sizeof Value));
    return Value;
}
