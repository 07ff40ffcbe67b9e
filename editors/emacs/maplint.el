;;; maplint.el --- Run maplint's language server with Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this file, then use M-x eglot in a C or OpenCL buffer.
;; For kernels in the strings of C++ or Python, use M-x maplint-eglot.

;;; Code:

(require 'eglot)

(define-derived-mode maplint-opencl-mode c-mode "OpenCL"
  "Major mode for OpenCL C.")

(add-to-list 'auto-mode-alist '("\\.\\(clh?\\|ocl\\|opencl\\)\\'" . maplint-opencl-mode))

;; Eglot runs one server for a buffer.  Where rassumfrassum is installed, that one joins maplint and clangd.
(add-to-list 'eglot-server-programs
             (cons '(c-mode c-ts-mode)
                   (if (and (executable-find "rass") (executable-find "clangd"))
                       '("rass" "--" "clangd" "--" "maplint" "server")
                     '("maplint" "server"))))

(defun maplint-eglot ()
  "Start Eglot with maplint as the server for this buffer's mode, in place of the usual one."
  (interactive)
  (let ((eglot-server-programs `((,major-mode "maplint" "server"))))
    (call-interactively #'eglot)))

(provide 'maplint)

;;; maplint.el ends here
