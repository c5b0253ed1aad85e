package live

// ServerIn is Server for a pod whose container has another name, as a Job's does.
func (k *Kube) ServerIn(pod, container string, login Login) *Server {
	server := k.Server(pod, login)
	server.port.Container = container
	return server
}
